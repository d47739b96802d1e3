site_name: Passerby
site_dir: out/site
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/site_hooks.py]  # adds the README, other linked files outside docs/, and the API reference
watch: [README.md, CONTRIBUTING.md, CHANGELOG.md]

theme:
  name: material
  font: false  # the default fonts come from another host
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search:
      separator: '[\s\-.,:()]+'  # so that a part of a dotted name finds it
  - mkdocstrings:
      handlers:
        python:
          paths: [.typing]
          options:
            docstring_style: google
            docstring_options: {warn_missing_types: false}  # types are in the signatures
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false

nav:
  - Start:
      - Passerby: index.md
      - tutorial.md
      - glossary.md
  - Get data:
      - simulating.md
      - own-data.md
  - Analyse:
      - relations.md
      - behaviours.md
      - forecasts.md
      - traffic.md
      - encounters.md
      - viewing.md
      - qsrlib.md
  - Test policies:
      - policies.md
      - environments.md
      - benchmark.md
  - Results and methods:
      - results.md
      - methods.md
      - guarding.md
  - Reference:
      - scenarios.md
      - data.md
      - api.md
  - API reference: []  # the hook adds a page for each package
  - Develop:
      - architecture.md
      - extending.md
      - repository/CONTRIBUTING.md
      - repository/CHANGELOG.md
