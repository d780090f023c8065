from fairstudy.cli import main

raise SystemExit(main())
