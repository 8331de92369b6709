"""A long cyclic rule, put to the Storm model checker in exact arithmetic."""

import tempfile
from fractions import Fraction
from pathlib import Path

import stormpy

REGAINED = range(2, 8)


def daily_charges(charges):
    """The mean life of `daily-charges`, at one step of the model a day. State 0 is destroyed."""
    dawn = " + ".join(f"1/6:(left'=min(left-5+{regained},{charges}))" for regained in REGAINED)
    last = " + ".join(f"19/120:(left'={regained})" for regained in REGAINED)
    text = f"""dtmc
        module wand
            left : [0..{charges}] init {charges};
            [] left > 5 -> {dawn};
            [] left > 0 & left <= 5 -> 1/20:(left'=0) + {last};
            [] left = 0 -> true;
        endmodule
        rewards left > 0 : 1; endrewards"""
    # The quickest of its exact solvers here. Topological is as quick, and state elimination 80 times slower.
    return solve(text, "R=? [F left=0]", "EIGEN")


def solve(text, question, solver):
    """The exact answer to a question about a model in the PRISM language."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.pm")
        path.write_text(text, encoding="utf-8")
        program = stormpy.parse_prism_program(path)
    question = stormpy.parse_property(question, program)
    model = stormpy.build_model[stormpy.Rational](program, question)
    environment = stormpy.environments.exact()
    environment.solver().set_linear_equation_solver_type(getattr(stormpy.environments.EquationSolverType, solver))
    result = stormpy.model_checking(model, question, only_initial_states=True, environment=environment)
    return Fraction(str(result.get_value(model.initial_states[0])))
