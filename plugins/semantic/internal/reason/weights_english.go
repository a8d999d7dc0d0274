package reason

var english Weights
