import pandas as pd

from support.uploading import upload
from tests.analysis.test_course import process
from tests.analysis.test_samples import sample

DROP = """const files = new DataTransfer();
files.items.add(new File([arguments[1]], arguments[2]));
const drop = new DragEvent('drop', {dataTransfer: files, bubbles: true});
document.querySelector(arguments[0]).dispatchEvent(drop);"""


def test_new_rows_dropped_on_the_dialog_are_read_with_options_and_their_onset_is_told(page, tmp_path):
    process().to_csv(tmp_path / "steady.csv", index=False)
    page.open()
    upload(page, tmp_path / "steady.csv")
    page.until(lambda: "600 rows" in page.text("#data-summary"))
    page.train()
    page.open_tab("time")
    page.until(lambda: "no long stretch" in page.text("#course-story") and page.traces("course-path"))

    page.click("#apply-open")
    page.until(lambda: "steady.csv" in page.text("#apply-model-summary"))
    page.js(DROP, "#apply-dialog h2", process(seed=1, onset=240).to_csv(index=False), "drifting.csv")
    page.until(lambda: "stop fitting at 2026-03-12 00:00" in page.text("#apply-story"))
    page.click("#apply-reading summary")
    page.click("#apply-reading [id*='footer_rows']")
    page.driver.switch_to.active_element.send_keys("100\n")
    page.until(lambda: "Placed 500 rows" in page.text("#apply-placed"))

    page.open()
    page.until(lambda: "steady.csv" in page.text("#data-source"))
    page.click("#data-source")
    assert "drifting" not in page.until(lambda: page.text(".dash-dropdown-content"))


def test_several_files_are_trained_on_together_and_set_side_by_side(page, tmp_path):
    sample(40, 0).to_csv(tmp_path / "well.csv", index=False)
    sample(120, 1).to_csv(tmp_path / "ill.csv", index=False)
    page.open()
    upload(page, f"{tmp_path / 'well.csv'}\n{tmp_path / 'ill.csv'}")
    page.until(lambda: "400 rows" in page.text("#data-summary"))
    page.train()
    page.open_tab("samples")
    page.until(lambda: len(page.find_elements("#samples-maps figure")) == 2)
    page.click("#samples-shares")
    assert pd.read_csv(page.downloaded("*samples.csv")).rows.tolist() == [80, 120, 160, 40]
