from tests.support.browser import BrowserTab
from tests.support.servers import serve_explorer, serve_panel_script

# The input arrives during a long batch of changes, and another batch is due before that one has ended.
BUSY_PAGE_SCRIPT = """
import time
import panel as pn
from explorer.compat.bokeh import apply_server_patches

apply_server_patches()
text_input = pn.widgets.TextInput()
echo = pn.pane.Str()
status = pn.pane.Str()
text_input.param.watch(lambda event: setattr(echo, "object", f"received {event.new}"), "value_input")

def block_event_loop():
    with pn.io.hold():
        time.sleep(3)

async def update_status():
    with pn.io.hold():
        status.object = "done"

def schedule_callbacks():
    status.object = "ready"
    pn.state.curdoc.add_timeout_callback(block_event_loop, 200)
    pn.state.curdoc.add_timeout_callback(update_status, 2500)

pn.state.onload(schedule_callbacks)
pn.Column(text_input, echo, status).servable()
"""


def test_input_is_delivered_while_server_is_busy(browser, tmp_path):
    (tmp_path / "busy.py").write_text(BUSY_PAGE_SCRIPT)
    with serve_panel_script(tmp_path / "busy.py") as server:
        tab = BrowserTab(browser, server.url)
        tab.wait_for_text("ready")
        tab.page.wait_for_timeout(500)
        tab.page.get_by_role("textbox").fill("input")
        tab.wait_for_text("received input")
        tab.page.close()


def test_page_that_outlasts_its_first_session_makes_no_remote_request(open_tab):
    with serve_explorer() as server:
        tab = open_tab("about:blank")
        blocked_routes = []
        tab.page.route("**/bokeh.min.js*", lambda route: blocked_routes.append(route))
        tab.page.goto(server.get_example_url(), wait_until="commit")
        tab.wait_until(lambda: blocked_routes and not server.process.children())
        blocked_routes[0].continue_()
        tab.wait_for_molecule().page.close()
