package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
)

// nameCaller gives each message's context the caller of its own HTTP request.
func (s *Server) nameCaller(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if extra := request.GetExtra(); extra != nil && s.options.Caller != nil {
			ctx = host.WithCaller(ctx, s.options.Caller(extra.Header))
		}
		return next(ctx, method, request)
	}
}
