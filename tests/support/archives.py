"""Editing the members of a run file."""

import json
import zipfile


def rewrite_member(source_path, target_path, member_name, transform):
    with zipfile.ZipFile(source_path) as source, zipfile.ZipFile(target_path, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, transform(content) if name == member_name else content)
    return target_path


def edit_document(source_path, target_path, mutate):
    def transform(content):
        document = json.loads(content)
        mutate(document)
        return json.dumps(document)

    return rewrite_member(source_path, target_path, "run.json", transform)
