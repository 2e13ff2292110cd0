# CAAN, which learns without labels. Add caan.supervised=true to learn from ratings too.
head: caan
