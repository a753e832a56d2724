import sys

from rasa_nlu_ext.cli.main import main

sys.exit(main())
