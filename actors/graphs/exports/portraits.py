"""The panel of `log plot` for the CPG's cells: a phase portrait of the first leg's neurons."""

from matplotlib.axes import Axes


def fits(field: str, sample: dict[str, float]) -> bool:
    """Whether the numbers of `field` are the rates of `Cells`."""
    return {f"{field}.excitatory[0]", f"{field}.inhibitory[0]"} <= sample.keys()


def draw(axes: Axes, field: str, samples: list[dict[str, float]]) -> None:
    """Draws the other two neurons' rates against the excitatory one's. A steady gait is a closed loop."""
    excitatory = [rates[f"{field}.excitatory[0]"] for rates in samples]
    for other in ("inhibitory", "motor"):
        axes.plot(
            excitatory, [rates[f"{field}.{other}[0]"] for rates in samples], ".", markersize=3, label=other
        )
    axes.set(xlabel="excitatory rate of the first left leg", ylabel="rate")
    axes.grid(alpha=0.3)
    axes.legend()
