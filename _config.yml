# Settings for Jupyter Book. Build with `sidlib book`, which first executes notebooks/ and gathers
# the results beside the pages and the table of contents in book/.
title: Who Is Singing, Who Is Speaking?
author: The sidlib developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build]

# Give the public address, such as https://github.com/OWNER/sidlib, and each chapter gets a button
# that runs it on Binder.
repository:
  url: ""
  branch: main

execute:
  execute_notebooks: "off"
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # Jupyter Book's own list, less Thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sidlib.book.buttons
      - sidlib.book.definitions
      - sidlib.book.reference
      - sphinx.ext.autodoc
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    language: en_GB
    html_copy_source: false
    nitpicky: true
    # Signatures name type variables and other libraries' types, which have no entry to link to.
    nitpick_ignore_regex: [["py:(class|obj|exc)", "(?!sidlib[.]).*"]]
    default_role: literal
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    toc_object_entries: false
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
    # A figure comes as MyST for the site and as HTML for Jupyter.
    nb_mime_priority_overrides: [[html, text/markdown, 5]]
    mathjax_path: tex-svg-full.js
    mathjax3_config:
      # Without these two packages a bad macro is an error, which the browser test finds.
      tex: {packages: {"[-]": [noundefined, noerrors]}}
      options: {enableMenu: false}
    html_theme_options:
      navbar_persistent: []
      use_download_button: false  # sidlib.book.buttons makes its own
      home_page_in_toc: true
      extra_footer: Text under CC BY 4.0, code under the MIT licence; each sound is credited where it plays.
