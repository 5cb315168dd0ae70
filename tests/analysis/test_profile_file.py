import pytest

from flameapp.analysis.profile import PRESETS
from flameapp.analysis.profile_file import changed, load_profile, profile_text
from flameapp.errors import ProfileError


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_saved_profile_loads_the_same_also_after_notepad(tmp_path, encoding, newline):
    profile = changed(PRESETS["paper"], "zones", exclude=[[(0, 0), (0.5, 0), (0, 0.5)]]).model_copy(
        update={"name": '一号 "炉"'}
    )
    (tmp_path / "a.toml").write_text(profile_text(profile), encoding=encoding, newline=newline)
    assert load_profile(tmp_path / "a.toml") == profile


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rules]\nmax_swng = 0.2", r"unknown key rules.max_swng \(did you mean rules.max_swing"),
        ("max_swing = 0.2", "did you mean rules.max_swing"),
        ("[rules]\nmax_swing = 20", "rules.max_swing = 20: should be less than or equal to 1"),
        ("[rules]\nmax_swing = true", "rules.max_swing = true"),
        ("[rules]\nmax_swing = nan", "rules.max_swing"),
        ("[rules]\nmax_swing = 0,2", "line 2"),
        ("[zones]\nmouth = [[0, 0], [1, 1]]", "zones.mouth .* three or more points"),
        ("[zones]\nmouth = [[0, 0], [640, 0], [1, 1]]", "zones.mouth = 640"),
        ("", "holds no settings"),
        ("format = 2", "format is 2"),
    ],
)
def test_a_wrong_key_or_value_is_named(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(ProfileError, match=message):
        load_profile(tmp_path / "a.toml")


def test_weights_are_found_from_the_profiles_folder(tmp_path):
    (tmp_path / "a.toml").write_text('[detector]\nweights = "own.onnx"')
    assert load_profile(tmp_path / "a.toml").detector.weights == str(tmp_path / "own.onnx")
