"""`python app.py` opens the dashboard, and `app:server` is the WSGI application."""

if __name__ == "__main__":
    import sys

    from topoviz.cli import main

    sys.exit(main(["serve", *sys.argv[1:]]))
else:
    from topoviz.web.app import create_app

    server = create_app().server
