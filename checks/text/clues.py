"""Looks for hundreds of short strings in one pass, which takes as long as a dozen tests with `in`."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation

# A long text is read in pieces, as every occurrence in a piece is held in memory.
_PIECE = 50_000


class Clues:
    """Short strings to look for, in any letter case."""

    def __init__(self, clues: Iterable[str]) -> None:
        self._clues = sorted(set(clues))
        encoded = [_lower_bytes(clue) for clue in self._clues]
        self._overlap = max(map(len, encoded))
        self._find = BytesAhoCorasick(encoded, implementation=Implementation.DFA).find_matches_as_indexes

    def found_in(self, text: str) -> set[str]:
        """Returns the clues that the text holds, spelt as they were given."""
        lower = _lower_bytes(text)
        return {
            self._clues[index]
            for start in range(0, len(lower), _PIECE)
            for index, _, _ in self._find(lower[start : start + _PIECE + self._overlap], overlapping=True)
        }


def _lower_bytes(text: str) -> bytes:
    return text.lower().encode(errors="surrogatepass")
