"""`python -m gatcaru`, which `torchrun -m gatcaru` also uses."""

from gatcaru.cli import main

if __name__ == "__main__":
    main()
