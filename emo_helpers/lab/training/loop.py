"""One resumable training loop, on a GPU if there is one."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab.progress import progress

CHECKPOINT_SECONDS = 120.0
LOSS_POINTS_PER_EPOCH = 20

Point = dict[str, float]
T = TypeVar("T")


def device() -> torch.device:
    """Return the accelerator if there is one, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16() -> bool:
    """Say whether the device computes in bfloat16 itself. Emulated, it is slower than float32."""
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device().type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def attention() -> str | None:
    """Return the attention that transformers should use: on a CPU, the one whose dropout `BulkDropout` can see."""
    return "eager" if device().type == "cpu" else None


def warm_then_decay(warm_up: float) -> Callable[[float], float]:
    """Return a schedule that rises in a line over the first `warm_up` of training, then falls in a line to 0."""
    return lambda done: min(done / warm_up, (1 - done) / (1 - warm_up))


def length_batches(lengths: Sequence[int], size: int, rng: np.random.Generator | None = None) -> list[np.ndarray]:
    """Batch indices of similar length, to spare padding. With `rng`: drawn from shuffled pools, in random order."""
    order = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    pool_size = len(lengths) if rng is None else 100 * size
    pools = np.split(order, range(pool_size, len(order), pool_size))
    order = np.concatenate([sorted(pool, key=lengths.__getitem__) for pool in pools])
    batches = np.split(order, range(size, len(order), size))
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]


def token_batches(lengths: Sequence[int], tokens: int, rng: np.random.Generator) -> list[list[int]]:
    """Batch indices of similar length, up to `tokens` a batch with padding, in random order."""
    batches: list[list[int]] = [[]]
    for i in sorted(rng.permutation(len(lengths)), key=lengths.__getitem__):
        if batches[-1] and (len(batches[-1]) + 1) * lengths[i] > tokens:
            batches.append([])
        batches[-1].append(i)
    return [batches[i] for i in rng.permutation(len(batches))]


@torch.no_grad()
def infer(
    inputs: Sequence[T], forward: Callable[[list[T]], torch.Tensor], title: str, lengths: list[int]
) -> np.ndarray:
    """Apply `forward` to batches of similar length, and return a row per input, in the order given."""
    batches = length_batches(lengths, 16 if device().type == "cpu" else 64)
    outputs = torch.cat([forward([inputs[i] for i in batch]).cpu() for batch in progress(batches, title)])
    return outputs.numpy()[np.argsort(np.concatenate(batches))]


class BulkDropout(TorchFunctionMode):
    """Draw dropout masks from NumPy, 16 bits each. On a CPU, torch's own draw is slow and uses one core."""

    def __init__(self, seed: Sequence[int]) -> None:
        super().__init__()
        self.bits = np.random.SFC64(seed)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is not torch.nn.functional.dropout or not kwargs["training"]:
            return func(*args, **kwargs)
        values, rate = args[0], kwargs["p"]
        draws = self.bits.random_raw(values.numel() // 4 + 1).view(np.uint16)[: values.numel()]
        mask = np.multiply(draws >= round(rate * 2**16), 1 / (1 - rate), dtype=np.float32)
        return values * torch.from_numpy(mask).view(values.shape)


def fit(
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    *,
    epochs: int,
    batches: Callable[[np.random.Generator], Sequence[Any]],
    loss: Callable[[Any], torch.Tensor],
    validate: Callable[[], Point],
    seed: int,
    checkpoint: Path,
    settings: dict[str, Any],
    title: str,
    schedule: Callable[[float], float] = lambda _done: 1.0,
    validate_every: int = 1,
) -> list[Point]:
    """Train, and return the learning curve: mean losses along each epoch, `validate()` at its end.

    Batches and dropout depend on the seed, epoch and step alone, so a run that is killed and started again goes on
    from `checkpoint` to the same weights. A checkpoint made with other `settings` is refused. `schedule` scales the
    learning rate, given the share of training that is done.
    """
    state: dict[str, Any] = {"epoch": 0, "step": 0, "losses": [], "curve": [], "seconds": 0.0, "settings": settings}
    rates = [group["lr"] for group in optimizer.param_groups]
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        if saved["state"]["settings"] != settings:
            raise EmoError(f"{checkpoint} was made with other settings or data. Delete it, or train in another folder.")
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        state = saved["state"]
    saved_at = time.monotonic()

    def save() -> None:
        nonlocal saved_at
        state["seconds"] += time.monotonic() - saved_at
        with replacing(checkpoint) as path:
            torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "state": state}, path)
        saved_at = time.monotonic()

    for epoch in range(state["epoch"], epochs):
        todo = batches(np.random.default_rng([seed, epoch]))
        model.train()
        for step in progress(range(state["step"], len(todo)), f"{title}, epoch {epoch + 1} of {epochs}"):
            torch.manual_seed(hash((seed, epoch, step)))
            with BulkDropout([seed, epoch, step]) if device().type == "cpu" else nullcontext():
                value = loss(todo[step])
            value.backward()
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * schedule((epoch + (step + 0.5) / len(todo)) / epochs)
            optimizer.step()
            optimizer.zero_grad()
            state["losses"].append(value.item())
            state["step"] = step + 1
            if len(state["losses"]) >= len(todo) / LOSS_POINTS_PER_EPOCH or step + 1 == len(todo):
                state["curve"].append(
                    {"epoch": epoch + (step + 1) / len(todo), "loss": float(np.mean(state["losses"]))}
                )
                state["losses"] = []
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                save()
        model.eval()
        if (epochs - 1 - epoch) % validate_every == 0:
            state["curve"][-1] |= validate() | {"seconds": state["seconds"] + time.monotonic() - saved_at}
        state.update(epoch=epoch + 1, step=0)
        save()
    model.eval()
    return list(state["curve"])
