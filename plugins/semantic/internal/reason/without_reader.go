package reason

var withoutReader Weights
