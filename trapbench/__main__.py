from trapbench.cli import main

main()
