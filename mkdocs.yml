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
  - The games: [common-ground.md, tragedy.md, rulings.md, rulesets.md, cards.md, playing.md]
  - Judging a game: [study.md, your-box.md, balance.md, what-if.md, metrics.md, files.md, questions.md]
  - Bots: [bots.md, champion.md, training.md, papers.md, bluffing.md, language-models.md, exact-answers.md]
  - Environments: [environments.md, integrations.md, speed.md]
  - Clients: [views.md, serving.md, onnx.md]
  - Developing: [reference.md, adding-a-game.md, development.md]
