"""A command's flags, help, validation and Python signature all follow from its config class."""

import inspect
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.main import get_command
from typer.testing import CliRunner

import valuebench
from valuebench.api.config.measuring import CeilingConfig
from valuebench.api.config.ppo import EvolveConfig
from valuebench.cli.main import COMMANDS, app
from valuebench.training.hyperparameters import EVOLVED, PPOConfig, as_flag, as_genes, from_genes

# Each command's flags, and its function's parameters, as release 1096c6e has them.
RELEASED = json.loads(Path(__file__).with_name("released_options.json").read_text())
REPLACED = {"--gene", "--yardstick", "genes", "yardsticks", "hints"}  # The last has another default.


def keywords_for(line):
    """Return the keywords with which a command line calls its public function."""
    found, words = {}, line.split()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(vars(valuebench), words[0], lambda **keywords: found.update(keywords))
        done = CliRunner().invoke(app, words)
    assert done.exit_code == 0, done.output
    return found


@pytest.mark.parametrize("name", RELEASED)
def test_released_flags_parameters_and_defaults_stay(name):
    flags = {
        flag for each in get_command(app).commands[name].params for flag in each.opts + each.secondary_opts
    }
    assert set(RELEASED[name]["flags"].split()) - REPLACED <= flags
    parameters = inspect.signature(getattr(valuebench, name.replace("-", "_"))).parameters
    positional = [each.name for each in parameters.values() if each.kind == each.POSITIONAL_OR_KEYWORD]
    assert positional == RELEASED[name]["positional"].split()
    defaults = {f"{each.name}={each.default!r}".replace(" ", "") for each in parameters.values()}
    assert {
        each for each in RELEASED[name]["defaults"].split() if each.split("=")[0] not in REPLACED
    } <= defaults


def test_only_what_is_typed_is_passed_on():
    assert keywords_for("ceiling leduc") == {"game": "leduc"}
    assert keywords_for("ceiling ptcg --deck a --deck b --no-future-chance --seed 0 --discount 0.5") == {
        "game": "ptcg",
        "decks": ["a", "b"],
        "future_chance": False,
        "seed": 0,
        "discount": 0.5,
    }
    assert keywords_for("train leduc --no-hints --start ./alphamon") == {
        "game": "leduc",
        "hints": False,
        "start": "./alphamon",
    }
    assert keywords_for("nash t.csv --seed 1 --workers 2 --device cpu") == {"results": "t.csv"}


@given(st.fixed_dictionaries({gene: st.sampled_from(values) for gene, values in EVOLVED.items()}))
def test_the_options_that_a_report_prints_give_the_same_hyperparameters(drawn):
    genes = from_genes(PPOConfig(**drawn).genes())
    config = EvolveConfig(**keywords_for(f"ppo leduc {' '.join(as_flag(*each) for each in genes.items())}"))
    assert json.dumps(config.hyperparameters(config.critic_mode), sort_keys=True) == json.dumps(
        genes, sort_keys=True
    )


def test_hyperparameters_are_stored_under_their_released_names():
    config = EvolveConfig("leduc", learning_rate=1e-3, gae_lambda=1, minibatch_size=np.int64(64))
    assert json.dumps(as_genes(config.hyperparameters(None))) == '{"rate": 0.001, "batch": 64, "trace": 1.0}'


def test_a_misspelt_keyword_is_named_with_the_nearest():
    with pytest.raises(TypeError, match=r"ceiling\(\) .* 'gmes'. Did you mean 'games'\?"):
        valuebench.ceiling("leduc", gmes=3)
    with pytest.raises(TypeError, match="missing a required argument: 'b'"):
        valuebench.match("leduc", "rules")


def test_the_recorded_settings_are_plain_json():
    settings = CeilingConfig("leduc", seed=np.int64(3), workers=1).settings
    assert json.dumps(settings) == '{"precision": null, "gain": "auto", "metropolis_steps": 128, "seed": 3}'


@pytest.mark.parametrize("config", COMMANDS)
def test_every_option_is_described_in_python_too(config):
    text = " ".join(getattr(valuebench, config.command.replace("-", "_")).__doc__.split())
    for name in config.declared():
        assert config.help(name).count("The default is") <= 1
        assert f"{name}: {config.help(name)}" in text


def test_help_gives_a_presets_defaults():
    assert EvolveConfig.help("population").endswith("The default is 8, or 32 with --preset paper.")
