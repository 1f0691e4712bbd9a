site_name: commonground
strict: true
use_directory_urls: false  # So that the site also opens from a folder.
exclude_docs: "*.py\n__pycache__"
hooks: [docs/site_hooks.py]
theme:
  name: material
  font: false  # The site fetches nothing.
  features: [navigation.sections, content.code.copy, search.highlight]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            show_root_heading: true
            show_source: false
            show_if_no_docstring: false
            separate_signature: true
            merge_init_into_class: true
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}  # Fields of models.
            filters: public
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - Designers: [your-box.md, cards.md, study.md, fix.md, what-if.md, playing.md, rulings.md]
  - Researchers: [environments.md, games.md, bots.md, training.md]
  - Benchmarkers: [bluffing.md, language-models.md]
  - Client authors: [clients.md]
  - Everyone: [commands.md, measurements.md, development.md, reference.md]
