import pytest

from benchmarks import busy_console


@pytest.mark.browser
@pytest.mark.data
def test_five_minutes_on_a_busy_computer_lose_no_connection_no_click_and_no_stop(data):
    figures = busy_console.session(data, seconds=300)
    print(figures)
    assert figures["connections_lost"] == figures["halts"] == 0, figures
    assert figures["clicks"] == figures["clicks_answered"] == figures["stopped_by_b"] > 0, figures
    assert figures["of_which_walking"], figures
    assert figures["shed_3d"] and figures["says_busy"], figures
