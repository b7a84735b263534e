import pytest
from tokenizers import Tokenizer, models

from app.domain.model.errors import StartupError
from app.providers.onnx_model import OnnxModel


@pytest.mark.parametrize("damaged", ["tokenizer.json", "model.onnx"])
def test_a_damaged_file_stops_the_start_by_name(tmp_path, damaged):
    Tokenizer(models.BPE()).save(str(tmp_path / "tokenizer.json"))
    (tmp_path / damaged).write_text("cut off")
    with pytest.raises(StartupError, match=f"{damaged} is not .* that can be loaded"):
        OnnxModel(str(tmp_path), "model.onnx", max_tokens=8)
