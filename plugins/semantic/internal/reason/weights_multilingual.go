package reason

var multilingual Weights
