"""Groups of statements that tempt a guard to load too early, and that independent draws seldom bring together.

Each has an exit whose outcome is easy to misjudge, and behind it a load that the guard needs. Their exits have numbers
from 100. Throughout, `outer` and `inner` are the counters of the two innermost loops.
"""

from dataclasses import dataclass, field
from random import Random


@dataclass(frozen=True)
class Hazard:
    before_loop: list[str] = field(default_factory=list)
    before_work: list[str] = field(default_factory=list)
    after_work: list[str] = field(default_factory=list)
    after_loop: list[str] = field(default_factory=list)

    def around(self, core: list[str], *, innermost: bool) -> list[str]:
        return self.before_work + core + self.after_work if innermost else self.before_loop + core + self.after_loop


def draw(random: Random, outer: str, inner: str) -> Hazard:
    kind = random.choice([overwritten_flag, reloaded_limit, loaded_step, entry_loaded_twice])
    return kind(random, outer, inner)


def wrapping_index(random: Random, counter: str) -> str:
    """A small index that is the 32-bit sum of large parts."""
    from_parts = f"(unsigned)(GET(indices[{counter}]) - 1) + (unsigned)(value + 1)"
    return random.choice([f"AT(biased[{counter}]) + bias", from_parts])


def later_exit(random: Random, counter: str) -> str:
    """An exit that makes the guard load something which the rest of a hazard does not."""
    limit = random.choice(["*limit1", "*limit1", "matrix->length", f"limits[{counter}]"])
    return f"if ({counter} >= GET({limit})) stop(100);"


def overwritten_flag(random: Random, outer: str, inner: str) -> Hazard:
    """A store whose index wraps may set what the next exit looks at."""
    store = f"AT(out0[{wrapping_index(random, outer)}]) = {random.choice(['1', '1', 'value'])};"
    condition = random.choice(
        ["GET(*flag0)", "GET(*flag0) > 0", f"GET(flags[{outer}])", f"{outer} + 1 >= GET(*limit0)"]
    )
    start = [store, f"if ({condition}) stop(101);"]
    if random.random() < 0.5:
        return Hazard(before_loop=[*start, later_exit(random, outer)])
    return Hazard(before_loop=start, before_work=[later_exit(random, inner)])


def reloaded_limit(random: Random, outer: str, inner: str) -> Hazard:
    """The inner loop may change its own limit, so it need not run in full before the loads that follow it."""
    condition = random.choice([f"AT(b[{inner} * 16 + {outer}]) > 1", f"AT(b[{inner}]) > 1", f"{inner} > 0"])
    exits = [later_exit(random, outer), f"if ({outer} >= GET(*limit0)) stop(102);"]
    return Hazard(
        before_loop=random.choice([["current = limit;"], ["current = limit;"], []]),
        before_work=[f"if ({inner} >= current) stop(101);"],
        after_work=[f"if ({condition}) current = GET(*limit0);"],
        after_loop=random.choice([exits, exits, exits[::-1], exits[:1]]),
    )


def loaded_step(random: Random, outer: str, inner: str) -> Hazard:
    """An exit looks at a position whose step is loaded only behind that exit."""
    step = random.choice([f"GET(indices[{outer}])", f"GET(indices[{outer}])", "GET(*shift)", f"GET(indices[{inner}])"])
    return Hazard(
        before_loop=[f"position = {random.choice(['value', 'value', '0', outer])};"],
        before_work=[f"if (position >= {random.choice(['limit', 'limit', 'GET(*limit0)'])}) stop(101);"],
        after_work=[f"position += {random.choice([step, f'{step} > 1 ? {step} : 1'])};"],
    )


def entry_loaded_twice(random: Random, outer: str, inner: str) -> Hazard:
    """Two exits load the same entry of a table, one by a counter and one by a constant, with a load between them."""
    first, second = random.choice([(outer, "0"), (outer, "0"), (outer, "1"), ("0", outer), (outer, inner)])
    store = random.choice([f"AT(c[{outer}]) = 1;", f"AT(out1[{outer}]) = 1;"])
    return Hazard(
        before_loop=[
            f"if (GET(flags[{first}]){random.choice([' > 0', ''])}) stop(101);",
            store,
            later_exit(random, outer),
        ],
        after_work=[f"if (GET(flags[{second}])) stop(102);"],
    )
