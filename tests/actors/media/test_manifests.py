import pytest

from actors.media import manifests
from schemas.errors import InputError

COMPOSED, DECOMPOSED = "ni\u00f1a.wav", "nin\u0303a.wav"


@pytest.mark.parametrize(("stored", "written"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_a_row_finds_its_file_however_the_system_spelled_it(tmp_path, stored, written):
    (tmp_path / "voces").mkdir()
    (tmp_path / "voces" / stored).touch()
    assert manifests.file(tmp_path / "manifest.csv", f"voces\\{written}") == tmp_path / "voces" / stored
    with pytest.raises(InputError, match="not a file there"):
        manifests.file(tmp_path / "manifest.csv", written)
