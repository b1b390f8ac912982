import panel as pn

from explorer.views.incremental_loader import IncrementalLoader


def test_placeholders_are_filled_one_at_a_time_in_order():
    loader = IncrementalLoader()
    placeholders = [loader.create_placeholder(pn.Spacer) for _ in range(3)]
    loader.load_next()
    assert [bool(each.objects) for each in placeholders] == [True, False, False]
    loader.load_all()
    assert all(each.objects for each in placeholders)


def test_prebuilt_content_is_built_once_and_not_sent():
    contents = []

    def build_content():
        contents.append(pn.Spacer())
        return contents[-1]

    loader = IncrementalLoader()
    placeholder = loader.create_placeholder(build_content)
    loader.prebuild_next()
    loader.prebuild_next()
    assert not placeholder.objects
    loader.load_next()
    assert contents == placeholder.objects[:1]


def test_loader_waits_until_browser_has_rendered():
    loader = IncrementalLoader()
    placeholder = loader.create_placeholder(pn.Spacer)
    loader.load_next()
    placeholder.get_root()
    assert not loader.is_rendered
    _, monitor = placeholder.objects
    monitor.is_rendered = True
    assert loader.is_rendered
