from marsight.cli import main

main()
