from lineagec.cli import main

main()
