package wasi

import "math"

const (
	realtime = 0
	clocks   = 4 // realtime, monotonic, and the CPU time of process and thread

	// epoch is the virtual time of day at boot: 2025-01-01T00:00:00Z.
	epoch = 1_735_689_600 * 1_000_000_000
	// tick is how far each reading moves the clock, so that a plugin which
	// spins until a deadline gets there.
	tick = 10_000
	// endOfTime keeps the time of day within an int64.
	endOfTime = math.MaxInt64 - epoch
)

func (s *System) advance(nanoseconds uint64) { s.elapsed += min(nanoseconds, endOfTime-s.elapsed) }

func (s *System) now(clock uint64) uint64 {
	s.advance(tick)
	if clock == realtime {
		return s.host.Now(epoch + s.elapsed)
	}
	return s.elapsed
}

func (s *System) clockResolution(args []uint64) Errno {
	if args[0] >= clocks {
		return invalid
	}
	s.put64(args[1], tick)
	return success
}

func (s *System) clockTime(args []uint64) Errno {
	if args[0] >= clocks {
		return invalid
	}
	s.put64(args[2], s.now(args[0]))
	return success
}

const (
	subscriptionSize = 48
	eventSize        = 32
	clockEvent       = 0
	lastEvent        = 2 // after a clock come reading and writing
	absoluteTime     = 1
)

// poll reports what is ready first. A descriptor is always ready; with none
// among the subscriptions, time jumps to the earliest deadline.
func (s *System) poll(args []uint64) Errno {
	count := args[2]
	if count == 0 || count > maxDescriptors {
		return invalid
	}
	subscriptions := s.host.Memory(args[0], count*subscriptionSize)
	s.host.Charge(count * subscriptionSize * 8)

	type event struct {
		userData, wait uint64
		kind           byte
		errno          Errno
	}
	events := make([]event, count)
	soonest := uint64(math.MaxUint64)
	for i := range events {
		subscription := subscriptions[i*subscriptionSize:]
		e := event{userData: le.Uint64(subscription), kind: subscription[8]}
		switch subject := uint64(le.Uint32(subscription[16:])); {
		case e.kind > lastEvent:
			return invalid
		case e.kind != clockEvent:
			_, e.errno = s.lookUp(subject)
		case subject >= clocks:
			e.errno = invalid
		default:
			e.wait = le.Uint64(subscription[24:])
			if le.Uint16(subscription[40:])&absoluteTime != 0 {
				e.wait -= min(e.wait, s.now(subject))
			}
		}
		events[i], soonest = e, min(soonest, e.wait)
	}
	if soonest > 0 {
		s.host.Wait(min(soonest, endOfTime))
		s.advance(soonest)
	}

	var ready uint64
	for _, e := range events {
		if e.wait == soonest {
			record := s.blank(args[1]+ready*eventSize, eventSize)
			le.PutUint64(record, e.userData)
			le.PutUint16(record[8:], uint16(e.errno))
			record[10] = e.kind
			ready++
		}
	}
	s.put32(args[3], ready)
	return success
}
