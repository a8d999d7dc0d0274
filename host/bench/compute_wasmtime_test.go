//go:build cgo

package bench

import (
	"math"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v39"
)

func init() { computePeers["wasmtime with fuel"] = computeOnWasmtime }

func computeOnWasmtime(b *testing.B, module []byte) computeGuest {
	config := wasmtime.NewConfig()
	config.SetConsumeFuel(true)
	engine := wasmtime.NewEngineWithConfig(config)
	compiled, err := wasmtime.NewModule(engine, module)
	check(b, err)
	linker, store := wasmtime.NewLinker(engine), wasmtime.NewStore(engine)
	check(b, linker.DefineWasi())
	store.SetWasi(wasmtime.NewWasiConfig())
	check(b, store.SetFuel(math.MaxInt64))
	instance, err := linker.Instantiate(store, compiled)
	check(b, err)
	if initialise := instance.GetFunc(store, "_initialize"); initialise != nil {
		_, err = initialise.Call(store)
		check(b, err)
	}
	return func(workload string, rounds uint32) uint64 {
		sum, err := instance.GetFunc(store, workload).Call(store, int32(rounds))
		check(b, err)
		return uint64(sum.(int64))
	}
}
