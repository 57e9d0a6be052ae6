"""Links between pairs of items, which catch what is too local for the other experts: sequels."""

import numpy as np

from firstrate.collaborative.catalogue import Indices
from firstrate.collaborative.stacking.residuals import SHRINKAGE, Floats, Residuals

# Agreement between ratings is noisier than being rated together.
TASTE_SHRINKAGE = 20


class Links:
    """Shrunken cosines between every item and each of the first `targets`."""

    def __init__(self, data: Residuals, targets: int) -> None:
        from firstrate.collaborative.baselines.gram import gram

        def cosines(products: np.ndarray, lengths: Floats) -> Floats:
            return products.T.astype(np.float32, order="C") / lengths[:, None] / lengths[:targets]

        lengths = np.sqrt(data.raters + SHRINKAGE)
        self.together = cosines(gram(data.rated, targets), lengths)
        self.alike = cosines(gram(data.taste, targets), np.sqrt(data.raters + TASTE_SHRINKAGE))
        # If users differed only in activity, `together` would be the outer product of this.
        self.usual = data.activity @ data.rated / lengths / np.linalg.norm(data.activity)

    def strength(self, shown: Indices) -> Floats:
        """How far beyond chance each target is rated together with the shown items."""
        usual = np.outer(self.usual[shown], self.usual[: self.together.shape[1]])
        return (np.maximum(self.together[shown] - usual, 0) ** 2).sum(axis=0)

    def features(
        self, shown: Indices, taste: Floats, likes: Floats, items: Indices
    ) -> list[Floats]:
        count = max(len(shown), 1)
        together, alike = self.together[shown[:, None], items], self.alike[shown[:, None], items]
        usual = np.outer(self.usual[shown], self.usual[items])
        strong = np.maximum(together - usual, 0) ** 2
        lift = np.log((together + 0.03) / (usual + 0.03))
        sums = [
            taste @ together**2,
            taste @ alike,
            alike.sum(axis=0),
            (together - usual).sum(axis=0),
            lift.sum(axis=0),
            likes @ lift,
        ]
        return [
            np.array(sums) / count**0.5,
            together.sum(axis=0) / count,
            together.max(axis=0, initial=0),
            lift.max(axis=0, initial=0),
            np.sqrt(strong.sum(axis=0)),
            np.sqrt(likes @ strong),
        ]
