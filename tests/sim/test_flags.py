import pandas as pd
import pytest

from stereoview import SettingError
from stereoview.cli.surroundings import SurroundingsFlags, read_surroundings
from stereoview.cli.viewing import with_surroundings
from stereoview.scene.tour import Data


@pytest.fixture
def wind(tmp_path):
    days = pd.date_range("2020-01-01", periods=4)
    table = pd.DataFrame({"time": days, "u": 2.0, "v": 0.0, "a": 0.0, "b": 36.0})
    table.to_csv(tmp_path / "wind.csv", index=False)
    return [tmp_path / "wind.csv"]


def test_a_warning_about_units_names_the_forcing_s_own_flag(wind, caplog):
    read_surroundings(SurroundingsFlags(wind_file=wind))
    assert "give --wind-units." in caplog.text
    read_surroundings(SurroundingsFlags(currents=wind))
    assert "give --currents-units." in caplog.text


def test_the_forcing_s_units_and_variables_can_be_given(wind, caplog):
    flags = SurroundingsFlags(wind_file=wind, wind_var="a,b", wind_units="km/h")
    assert read_surroundings(flags)["wind_field"].north.values == pytest.approx(10)
    assert flags.paths == wind and "units" not in caplog.text
    stored = with_surroundings(Data(), flags)
    assert stored.described == {"wind_var": "a,b", "wind_units": "km/h"}
    assert stored.paths == (str(wind[0]),)


def test_units_with_no_file_are_refused():
    with pytest.raises(SettingError, match="--wind-units describes the file of --wind-file"):
        read_surroundings(SurroundingsFlags(wind_units="mph"))
