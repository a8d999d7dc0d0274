//go:build cgo

package bench

import (
	"math"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v39"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func init() { computePeers["wasmtime with fuel"] = computeOnWasmtime }

func computeOnWasmtime(b *testing.B, module []byte) computeGuest {
	config := wasmtime.NewConfig()
	config.SetConsumeFuel(true)
	engine := wasmtime.NewEngineWithConfig(config)
	compiled, err := wasmtime.NewModule(engine, module)
	must.OK(b, err)
	linker, store := wasmtime.NewLinker(engine), wasmtime.NewStore(engine)
	must.OK(b, linker.DefineWasi())
	store.SetWasi(wasmtime.NewWasiConfig())
	must.OK(b, store.SetFuel(math.MaxInt64))
	instance, err := linker.Instantiate(store, compiled)
	must.OK(b, err)
	if initialise := instance.GetFunc(store, "_initialize"); initialise != nil {
		_, err = initialise.Call(store)
		must.OK(b, err)
	}
	return func(workload string, rounds uint32) uint64 {
		sum, err := instance.GetFunc(store, workload).Call(store, int32(rounds))
		must.OK(b, err)
		return uint64(sum.(int64))
	}
}
