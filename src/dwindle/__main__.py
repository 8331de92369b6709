from dwindle.cli import main

main()
