"""The same pages in Firefox. Playwright drives only its own build, so this uses Mozilla's driver."""

import shutil

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.reports.test_pages import FAULTS


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "This test drives a real Firefox. Install one: apt-get install firefox-esr"
    driver = Marionette(bin=program, port=0, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    driver.start_session()
    yield driver
    driver.cleanup()


def test_a_page_is_tidy_and_its_games_can_be_stepped_through(firefox, page_of, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    firefox.set_window_rect(width=1200, height=800)
    firefox.navigate(page_of("compare").as_uri())
    assert firefox.execute_script(f"return ({FAULTS})()") == []
    assert find(".parting").text == "The two games part here."
    find("[data-step=back]").click()
    assert find(".parting").text == "They are alike so far."

    # A window cannot be as narrow as a phone, but a frame can.
    frame = tmp_path / "phone.html"
    frame.write_text(f'<iframe width="390" height="700" src="{page_of("odd names").as_uri()}"></iframe>')
    firefox.navigate(frame.as_uri())
    firefox.switch_to_frame(find("iframe"))
    assert firefox.execute_script(f"return [innerWidth, ({FAULTS})()]") == [390, []]
    find("[data-step=next]").click()
    assert find(".picture circle").get_attribute("cx") == "30"
    find(".findings [data-game]").click()
    assert find("[aria-pressed=true]").text == "A deadlocked game"
