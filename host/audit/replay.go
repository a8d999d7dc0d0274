package audit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/internal/replay"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

func (a *auditor) replay(ctx context.Context, verified verify.Result) (divergence *record.Divergence, err error) {
	if verified.Withheld {
		return nil, fmt.Errorf("it verifies, but cannot be replayed: %w", host.ErrWithheld)
	}
	var cast *guests.Cast
	if descriptor := verified.Run.Meta.Descriptor; a.options.Depth == Replay {
		if err := a.affordable(descriptor); err != nil {
			return nil, err
		}
		if a.options.Workers != nil {
			return remote.Replay(ctx, a.options.Workers, verified)
		}
		if cast, err = a.station.Guests.Cast(ctx, descriptor, verified.Set); err != nil {
			return nil, err
		}
	}
	return replay.Run(ctx, verified.Run, verified.Set, cast)
}

// affordable refuses a run whose recorded limits, which a replay must use, are
// above the auditor's ceilings.
func (a *auditor) affordable(descriptor record.Descriptor) error {
	if descriptor.Profile != sandbox.Profile {
		return fmt.Errorf("it was made under sandbox profile %d, which this spanseal does not know", descriptor.Profile)
	}
	usual := sandbox.DefaultLimits()
	fuel, memory := cmp.Or(a.options.MaxFuel, 20*usual.Fuel), cmp.Or(a.options.MaxMemory, 4*usual.Memory)
	for _, plugin := range descriptor.Plugins {
		for _, limit := range []struct {
			name, flag     string
			value, ceiling uint64
		}{
			{"fuel", "--max-fuel", plugin.Limits.Fuel, fuel},
			{"fuel_per_byte", "--max-fuel", plugin.Limits.FuelPerByte, fuel / (usual.Fuel / usual.FuelPerByte)},
			{"memory", "--max-memory", plugin.Limits.Memory, memory},
			{"output", "--max-memory", plugin.Limits.Output, memory},
			{"logs", "--max-memory", plugin.Limits.Logs, memory},
		} {
			if limit.value > limit.ceiling {
				return fmt.Errorf("plugin %q has a %s limit of %d, above the ceiling of %d; raise %s to replay it", plugin.Name, limit.name, limit.value, limit.ceiling, limit.flag)
			}
		}
	}
	return nil
}
