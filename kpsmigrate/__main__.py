from kpsmigrate.cli import main

main()
