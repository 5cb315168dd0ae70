import re
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

from flameapp import State, load_profile
from flameapp.gui.exports import export_csv, export_report, export_video
from flameapp.gui.teach_panel import TeachPanel
from flameapp.language import CATALOGUE

LEFT = Qt.MouseButton.LeftButton


def drag(qtbot, window, first, last):
    area, sketch = window.monitor.video.picture_area(), window.monitor.sketch
    start, end = (
        QPoint(round(area.x() + x * area.width()), round(area.y() + y * area.height())) for x, y in (first, last)
    )
    qtbot.mousePress(sketch, LEFT, pos=start)
    qtbot.mouseRelease(sketch, LEFT, pos=end)


def settle(qtbot, window):
    qtbot.waitUntil(lambda: window.desk.session.settled and not window.jobs.busy, timeout=60_000)
    qtbot.wait(250)


def test_a_camera_is_set_up_saved_and_loaded_again(opened, qtbot, go_to, export, tmp_path):
    setup, video = opened.docks.setup, opened.monitor.video
    opened.docks.toggle(setup)
    masked = np.count_nonzero(go_to(110).marks[0].mask)
    setup.sliders["contrast"].setValue(80)
    qtbot.waitUntil(lambda: np.count_nonzero(video.shown.marks[0].mask) < 0.8 * masked)
    qtbot.mouseClick(setup.zone_buttons["mouth"], LEFT)
    drag(qtbot, opened, (0.3, 0.05), (0.7, 0.75))
    setup.refresh()
    qtbot.mouseClick(setup.apply, LEFT)
    settle(qtbot, opened)
    assert go_to(110, seek=False).record.measures.area_px < 0.8 * masked
    export(tmp_path / "一号炉.toml", opened.ask.save_profile)
    saved = load_profile(tmp_path / "一号炉.toml")
    assert (saved.name, saved.mask.contrast, saved) == ("一号炉", 0.8, opened.desk.profile)
    assert saved.zones.mouth[2] == pytest.approx((0.7, 0.75), abs=0.01)


def test_a_rule_rejudges_without_decoding_and_a_marked_stretch_proposes_one(opened, qtbot, go_to):
    setup, session = opened.docks.setup, opened.desk.session
    go_to(120)
    setup.limits["max_swing"].setValue(0.01)
    qtbot.waitUntil(lambda: opened.monitor.banner.state is State.FLAME)
    opened.monitor.plots.select((4.2, 4.9))
    setup.proposal.mark("stable")
    qtbot.waitUntil(lambda: "0% → 100%" in setup.proposal.text.text())
    setup.proposal.accept.click()
    qtbot.waitUntil(lambda: opened.monitor.banner.state is State.STABLE_BURNING)
    assert opened.desk.session is session


def test_a_note_and_a_split_are_kept_and_go_with_the_export(opened, qtbot, go_to, export, tmp_path, short_video):
    heats = opened.docks.heats
    opened.docks.toggle(heats)
    heats.table.item(0, 11).setText("<b>喷溅</b>")
    heats.refresh()
    go_to(80)
    heats.split()
    opened.open(str(short_video), playing=False)
    export(tmp_path / "a.csv")
    settle(qtbot, opened)
    opened.open(str(tmp_path / "a.csv"), playing=False)
    settle(qtbot, opened)
    assert [heats.table.item(line, 11).text() for line in range(heats.table.rowCount())] == ["<b>喷溅</b>", ""]
    heats.table.cellClicked.emit(1, 0)
    assert go_to(80, seek=False).marks
    heats.table.selectAll()
    heats.compare()
    assert [curve.xData[0] for curve in heats.comparison.plot.listDataItems()] == pytest.approx([0, 0], abs=1e-6)


def test_an_exported_range_reopens_on_the_right_frames(opened, qtbot, go_to, export, tmp_path):
    picture = go_to(70).picture
    export(tmp_path / "part.csv", lambda: opened.ask.export(export_csv, stretch=(2.8, 3.6)))
    settle(qtbot, opened)
    opened.open(str(tmp_path / "part.csv"), playing=False)
    assert np.array_equal(go_to(70, seek=False).picture, picture)
    assert len(opened.desk.session.timeline) == 21


def test_a_typed_start_gives_the_time_of_day_to_go_to(opened, qtbot, go_to, monkeypatch):
    for text, ask in (("2027年3月1日 23:59:58", opened.ask.start), ("0：00：01", opened.ask.time)):
        monkeypatch.setattr(QInputDialog, "getText", lambda *_, text=text: (text, True))
        ask()
        settle(qtbot, opened)
    go_to(75, seek=False)
    assert "2027-03-02 00:00:01" in opened.monitor.transport.position.text()


def test_the_language_switches_and_what_is_open_stays(opened, go_to, qtbot):
    go_to(120)
    opened.set_language("zh")
    qtbot.waitUntil(lambda: opened.monitor.banner.texts[0] == "稳定燃烧")
    qtbot.keyClick(opened, Qt.Key.Key_Left)
    go_to(119, seek=False)


def test_every_text_has_its_chinese_with_the_same_blanks(tmp_path):
    def texts(path):
        return {m.findtext("source"): m.findtext("translation") for m in ElementTree.parse(path).iter("message")}

    lupdate = Path(sys.executable).with_name("pyside6-lupdate")
    subprocess.run(
        [lupdate, *CATALOGUE.parents[1].rglob("*.py"), "-ts", tmp_path / "now.ts"], check=True, capture_output=True
    )
    chinese = texts(CATALOGUE)
    assert set(texts(tmp_path / "now.ts")) == set(chinese)
    for source, translation in chinese.items():
        assert translation
        assert sorted(re.findall(r"{.*?}", source)) == sorted(re.findall(r"{.*?}", translation))


def test_a_live_feed_is_logged_alarms_and_opens_its_clip(window, card, qtbot, painted, tmp_path):
    window.desk.preferences.set_text("logs", str(tmp_path / "logs"))
    window.docks.toggle(window.docks.alarms)
    window.open("HDMI")
    qtbot.waitUntil(lambda: window.monitor.banner.state is State.STABLE_BURNING, timeout=30_000)
    card.mode, bar = "black", window.monitor.alarm_bar
    qtbot.waitUntil(lambda: bar.isVisible() and window.docks.alarms.table.cellWidget(0, 2) is not None, timeout=10_000)
    assert bar.text.text() == "No signal"
    window.docks.alarms.table.cellWidget(0, 2).layout().itemAt(0).widget().click()
    qtbot.mouseClick(bar.acknowledge, LEFT)
    qtbot.waitUntil(lambda: not bar.acknowledge.isEnabled())
    qtbot.waitUntil(lambda: window.others[0].monitor.video.shown is not None, timeout=30_000)
    assert not window.desk.live.finished
    assert "stable_burning" in next(tmp_path.glob("logs/HDMI_*[0-9].csv")).read_text(encoding="utf-8")


def test_a_password_reaches_neither_the_title_nor_the_recent_list(window, tmp_path):
    window.desk.preferences.set_text("logs", str(tmp_path / "logs"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        window.open(f"rtsp://admin:s3cret@127.0.0.1:{closed.getsockname()[1]}/1")
        assert "127.0.0.1" in window.windowTitle()
        assert "s3cret" not in window.windowTitle() + (tmp_path / "settings/window.ini").read_text()
        window.close()


def test_marked_frames_adapt_the_detector_only_if_accepted(opened, qtbot, go_to, monkeypatch):
    monkeypatch.setattr(TeachPanel, "minutes", 0.02)
    teach = opened.docks.setup.teach
    for frame in (3, 9, 60, 80, 100):
        go_to(frame)
        (teach.no_flame if frame < 25 else teach.box).click()
        if frame > 25:
            drag(qtbot, opened, (0.38, 0.1), (0.62, 0.72))
    teach.adapt.click()
    qtbot.waitUntil(lambda: teach.verdict is not None or opened.notice.isVisible(), timeout=120_000)
    assert opened.desk.profile.detector.weights == "flame"
    teach.verdict.accept()
    assert Path(opened.desk.profile.detector.weights).is_file()


@pytest.mark.parametrize("seed", range(3))
def test_random_actions_in_any_order_break_nothing(window, qtbot, short_video, tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a: (str(tmp_path / f"out{Path(a[2]).suffix}"), ""))
    guarded = window.guarded
    actions = [
        lambda: window.open(str(short_video)),
        lambda: window.open(str(short_video)),
        lambda: window.open(str(tmp_path / "out.csv")),
        lambda: window.close_source(),
        lambda: window.monitor.transport.seek(rng.uniform(-1, 7)),
        lambda: window.monitor.transport.step(int(rng.integers(-3, 4))),
        lambda: window.monitor.transport.toggle(),
        lambda: window.monitor.plots.show_span(*sorted(rng.uniform(-5, 10, 2))),
        lambda: window.monitor.plots.select(tuple(sorted(rng.uniform(0, 5, 2)))),
        lambda: window.monitor.switches["channels"].click(),
        lambda: window.choose_profile(str(rng.choice(["paper", "default"]))),
        lambda: window.docks.setup.limits["max_dip"].setValue(rng.uniform(0, 1)),
        lambda: window.docks.setup.sliders["min_value"].setValue(int(rng.integers(100))),
        lambda: window.docks.setup.apply.click(),
        lambda: guarded(window.docks.setup.proposal.mark)(str(rng.choice(["stable", "no_flame"]))),
        lambda: window.docks.toggle([window.docks.heats, window.docks.alarms, window.docks.setup][rng.integers(3)]),
        lambda: guarded(window.docks.heats.split)(),
        lambda: guarded(window.docks.heats.compare)(),
        lambda: window.ask.export(),
        lambda: window.ask.export(export_report, ending=".html"),
        lambda: window.ask.export(export_video, ending=".mp4"),
        lambda: window.jobs.cancel(),
        lambda: window.set_language(str(rng.choice(["zh", "en"]))),
        lambda: window.resize(int(rng.integers(900, 2600)), int(rng.integers(600, 1500))),
    ]
    for _ in range(90):
        actions[rng.integers(len(actions))]()
        qtbot.wait(int(rng.choice([0, 10, 150])))
        assert "Error(" not in window.notice.text.text()
    assert window.close()
    assert not list(tmp_path.glob("*unfinished*"))
