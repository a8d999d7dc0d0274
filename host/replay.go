package host

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// ReplayOptions say how a run is made again.
type ReplayOptions struct {
	// Frozen feeds back the recorded results, and runs no module.
	Frozen bool
	// MaxFuel and MaxMemory are the most that one call is granted. Zero means
	// several times a plugin's default limit.
	MaxFuel, MaxMemory uint64
	// Workers, if set, run the modules, and their word on the result is taken.
	Workers Workers
}

// Replay makes the run again, offline, and returns the first place where the two
// differ, or nil if there is none. An error means that it could not be tried.
func (r *Review) Replay(ctx context.Context, options ReplayOptions) (*record.Divergence, error) {
	if r.Withheld() {
		return nil, fmt.Errorf("it verifies, but cannot be replayed: %w", r.whyWithheld())
	}
	if !options.Frozen {
		if err := options.affordable(r.Run.Meta.Descriptor); err != nil {
			return nil, err
		}
		if options.Workers != nil {
			return remote.Replay(ctx, options.Workers, r.verified)
		}
	}
	return r.runtime.Replay(ctx, r.Run, r.verified.Materials, options.Frozen)
}

// affordable refuses a run whose recorded limits, which a replay must use, are
// above the auditor's ceilings.
func (o ReplayOptions) affordable(descriptor record.Descriptor) error {
	if descriptor.Profile < sandbox.FirstProfile || descriptor.Profile > sandbox.Profile {
		return fmt.Errorf("it was made under sandbox profile %d, which this spanseal does not know", descriptor.Profile)
	}
	usual := sandbox.DefaultLimits()
	fuel, memory := cmp.Or(o.MaxFuel, 20*usual.Fuel), cmp.Or(o.MaxMemory, 4*usual.Memory)
	for _, plugin := range descriptor.Plugins {
		for _, limit := range []struct {
			name, flag     string
			value, ceiling uint64
		}{
			{"fuel", "Options.MaxFuel", plugin.Limits.Fuel, fuel},
			{"fuel_per_byte", "Options.MaxFuel", plugin.Limits.FuelPerByte, fuel / (usual.Fuel / usual.FuelPerByte)},
			{"memory", "Options.MaxMemory", plugin.Limits.Memory, memory},
			{"output", "Options.MaxMemory", plugin.Limits.Output, memory},
			{"logs", "Options.MaxMemory", plugin.Limits.Logs, memory},
		} {
			if limit.value > limit.ceiling {
				return fmt.Errorf("plugin %q has a %s limit of %d, above the ceiling of %d; raise %s to replay it", plugin.Name, limit.name, limit.value, limit.ceiling, limit.flag)
			}
		}
	}
	return nil
}
