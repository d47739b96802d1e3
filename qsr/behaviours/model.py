"""The behaviour model as a scikit-learn estimator."""

from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin

from passerby.qsr.behaviours.base import BaseBehaviourModel


class BehaviourModel(BaseBehaviourModel, ClusterMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn clusterer of tracks, which also says where each is going and how novel it is.

    Args:
        landmarks: a `name,type,x,y` table. By default the dataset's own, or else proposed from the tracks.
        preset: "default", or "paper" for the published method.
        n_behaviours: k. By default the tracks decide. It is never more than the kinds of track.
        min_displacement: metres from its first pose that a track must get, to be learned from.
        region: a shapely polygon, or a region's name in the dataset. Only tracks that begin in it count.
        encoding: replaces the preset's, which is `ROUTE_ENCODING` or `PAPER_ENCODING`.
        random_state: the seed of k-means.
        check_place: whether data from another place are refused. Turn it off only for data that are known to be
            from the same place, such as the folds of one recording. A model file does not keep it.

    Attributes:
        labels_: the behaviour of each track of the last fit; -1 for one that was not learned from.
        n_behaviours_: the number of behaviours.
        sizes_: the number of training tracks in each behaviour.
        landmarks_: the `name,type,x,y` table that the model uses.
        world_: the walls, regions and landmarks of the place.
        region_: the polygon in which tracks must begin, or None.
        code_book_: the graphlets that were seen in training.
        cluster_centers_: a row for each behaviour, and a column for each graphlet of the code book.
        predictor_: the fitted parts that answer for new tracks, such as the encoder.
    """
