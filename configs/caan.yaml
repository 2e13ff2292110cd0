# CAAN, without labels. Add caan.supervised=true for its supervised extension.
head: caan
