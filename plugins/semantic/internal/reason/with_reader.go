package reason

var withReader Weights
