site_name: stereoview
site_description: See a simulation against reality
site_dir: build/site
use_directory_urls: false # so that the built site also opens from a folder
copyright: The stereoview authors. MIT licence.

theme:
  name: mkdocs
  color_mode: dark # as the pictures are
  nav_style: dark
  user_color_mode_toggle: true
  hljs_languages: [ini, yaml]

hooks: [scripts/site_links.py]
markdown_extensions:
  - toc: { permalink: true }

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

nav:
  - Start:
      - Overview: index.md
      - gallery.md
  - Tutorials:
      - tutorials/model.md
      - tutorials/bloom.md
      - tutorials/notebook.md
  - Data:
      - data.md
      - tables.md
      - forcing.md
      - fetch.md
      - archives.md
  - Showing:
      - pictures.md
      - tools.md
      - tours.md
      - wall.md
      - vr.md
  - Forecasts:
      - automaton.md
      - scores.md
      - prediction.md
  - Patterns:
      - tracking.md
      - periods.md
      - outliers.md
      - regions.md
      - series.md
      - explorer.md
      - photos.md
      - browser.md
      - faces.md
  - Reference:
      - commands.md
      - settings.md
      - controls.md
      - interruptions.md
      - performance.md
      - architecture.md
      - development.md
