"""A MkDocs hook: a file that the docs link to elsewhere in the repository becomes a page too."""

import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

_LINK_UP = re.compile(r"(?<=\]\()\.\./[^)#]+")


def on_files(files, config):
    docs = Path(config.docs_dir)

    def relinked(page: File, link: str) -> str:
        target = Path(page.abs_src_path).parent.joinpath(link).resolve()
        if target.is_relative_to(docs.resolve()) or not target.is_file():
            return link  # MkDocs checks it
        name = target.relative_to(docs.resolve().parent).as_posix()
        uri, text = f"repository/{name.removesuffix('.md')}.md", target.read_text("utf-8")
        if target.suffix != ".md":
            text = f"# `{name}`\n\n````{target.suffix[1:] or 'text'}\n{text}````\n"
        if uri not in files.src_uris:
            files.append(
                File.generated(config, uri, content=text, inclusion=InclusionLevel.NOT_IN_NAV)
            )
        return "../" * page.src_uri.count("/") + uri

    for page in files.documentation_pages():
        page.content_string = _LINK_UP.sub(
            lambda link, page=page: relinked(page, link[0]), page.content_string
        )
