from valuebench.cli.main import main

main()
