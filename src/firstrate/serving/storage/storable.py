"""The classes that a model file may hold without a pickle, by their names in the file.

A class may move or be renamed, but its key here stays. If what it keeps in its attributes changes,
in name or in meaning, `model_file.VERSION` takes a step.
"""

STORABLE = {
    "Model": "serving.model:Model",
    "Catalogue": "serving.catalogue:Catalogue",
    "Scale": "scale:Scale",
    # Content methods
    "ContentRanker": "content.ranker:ContentRanker",
    "Prior": "content.prior:Prior",
    # Plain lists
    "Popular": "collaborative.baselines.plain_lists:Popular",
    "MostLiked": "collaborative.baselines.plain_lists:MostLiked",
    "Trending": "collaborative.baselines.plain_lists:Trending",
    # The kNN and its expansions
    "UserKNN": "collaborative.knn.user_knn:UserKNN",
    "Training": "collaborative.training:Training",
    "Rows": "collaborative.training:Rows",
    "Revisions": "datasets.data:Revisions",
    "Postings": "collaborative.knn.postings:Postings",
    "ItemSimilarity": "collaborative.knn.item_similarity:ItemSimilarity",
    "ExpandedKNN": "collaborative.expansion:ExpandedKNN",
    "Addition": "collaborative.expressions:Addition",
    "Combination": "collaborative.expressions:Combination",
    "ContentExpander": "collaborative.knn.content_expander:ContentExpander",
    # Baselines
    "Ease": "collaborative.baselines.ease:Ease",
    "ALS": "collaborative.baselines.als:ALS",
    "ItemKNN": "collaborative.baselines.item_links:ItemKNN",
    "RP3beta": "collaborative.baselines.item_links:RP3beta",
    # newcomer
    "Newcomer": "collaborative.newcomer:Newcomer",
    "Experts": "collaborative.stacking.experts:Experts",
    "Norms": "collaborative.stacking.history:Norms",
    "Personas": "collaborative.stacking.personas:Personas",
    "Links": "collaborative.stacking.links:Links",
    "Likeness": "collaborative.stacking.likeness:Likeness",
    "Ranker": "collaborative.stacking.logistic:Ranker",
    "Themes": "collaborative.stacking.themes:Themes",
    # Asking strategies
    "BestKnown": "asking.plain:BestKnown",
    "Random": "asking.plain:Random",
    "Designed": "asking.revealing:Designed",
    "Adaptive": "asking.revealing:Adaptive",
    "Moments": "asking.moments:Moments",
    "HypercubeSet": "asking.hypercube_set:HypercubeSet",
    "Pooled": "asking.pooled:Pooled",
}
