"""What is open, and the profile in use. Every panel works through this. Knows nothing of Qt's widgets."""

from collections.abc import Callable, Sequence
from pathlib import Path

from platformdirs import user_documents_path

from flameapp.addresses import without_password
from flameapp.analysis.profile import PRESETS, Profile
from flameapp.analysis.profile_file import load_profile, profile_text
from flameapp.detection.detector import weights_path
from flameapp.errors import FlameappError
from flameapp.files import write_whole
from flameapp.gui.file_session import FileSession
from flameapp.gui.live_session import LiveSession
from flameapp.gui.player import Player
from flameapp.gui.preferences import Preferences
from flameapp.gui.session import Session
from flameapp.language import tr
from flameapp.sources.device import Mode
from flameapp.sources.opening import open_feed


class Desk:
    def __init__(self, preferences: Preferences) -> None:
        self.preferences = preferences
        self.profile, self.choice = PRESETS["default"], "default"  # the choice is a preset's name, or a file
        self.draft: Profile | None = None  # zones and mask that are being tried out
        self.player: Player | None = None
        self.live: LiveSession | None = None
        self.before_closing: Callable[[], None] = lambda: None

    @property
    def session(self) -> Session | None:
        return self.player.session if self.player else self.live

    @property
    def shown_profile(self) -> Profile:
        """A saved result has its own."""
        return self.player.session.origin.profile if self.player and self.player.session.is_result else self.profile

    @property
    def log_folder(self) -> Path:
        return Path(self.preferences.text("logs", str(user_documents_path() / "flameapp")))

    def open_files(self, paths: Sequence[Path], start_s: float = 0.0, playing: bool = True) -> None:
        self.close()
        self.player = Player(FileSession(paths, self.profile, self.preferences.folder / "notes"), start_s, playing)

    def open_feed(self, source: str, mode: Mode | None = None) -> None:
        feed = open_feed(source, mode)
        self.close()
        self.live = LiveSession(feed, self.profile, self.log_folder)
        self.preferences.remember("sources", without_password(source))

    def close(self) -> None:
        self.before_closing()
        for part in (self.player, self.session):
            if part is not None:
                part.close()
        self.player = self.live = None

    def choose_profile(self, choice: str) -> None:
        self._use(load_profile(choice), choice if choice in PRESETS else str(Path(choice).absolute()))

    def change_profile(self, profile: Profile) -> None:
        """The change is kept in a file of its own until the user saves it, so neither it nor the original is lost."""
        self.save_profile(self.preferences.folder / "profiles" / "unsaved.toml", profile)

    def save_profile(self, path: Path, profile: Profile) -> None:
        profile = profile.model_copy(update={"name": path.stem})
        write_whole(path, profile_text(profile))
        self._use(profile, str(path.absolute()))

    def _use(self, profile: Profile, choice: str) -> None:
        if profile.detector.enabled:
            weights_path(profile.detector.weights)
        if (session := self.session) is not None and not session.use(profile) and (player := self.player) is not None:
            if not session.origin.paths:
                raise FlameappError(tr("This profile needs the video, which is not at hand."))
            self.profile, start = profile, session.origin.start
            self.open_files(session.origin.paths, player.position_s, player.playing)
            if start is not None and self.player is not None:
                self.player.session.set_start(start)
        self.profile, self.choice, self.draft = profile, choice, None
        self.preferences.set_text("profile", choice)
        if choice not in PRESETS:
            self.preferences.remember("profiles", choice)
