from cutline.cli.main import main

raise SystemExit(main())
