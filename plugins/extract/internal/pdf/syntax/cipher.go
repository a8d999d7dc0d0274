package syntax

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"slices"
)

// The methods of encryption, by the names that files give them. Any other
// leaves bytes as they are.
const (
	rc4Method    = "V2"
	aes128Method = "AESV2"
	aes256Method = "AESV3"
)

// fileCipher decrypts a file whose password for reading is empty.
type fileCipher struct {
	key              []byte
	strings, streams string
	// methods has those that a stream may ask for by name.
	methods map[string]string
}

var errLocked = errors.New("the PDF is encrypted; save a copy that opens without a password")

func (f *File) unlock() error {
	if f.trailer["Encrypt"] != nil {
		dict := f.Dict(f.trailer["Encrypt"])
		c := &fileCipher{strings: rc4Method, streams: rc4Method, methods: map[string]string{}}
		if f.Int(dict["V"]) >= 4 {
			filters := f.Dict(dict["CF"])
			for name, filter := range filters {
				c.methods[name] = f.Name(f.Dict(filter)["CFM"])
			}
			c.strings, c.streams = c.methods[f.Name(dict["StrF"])], c.methods[f.Name(dict["StmF"])]
		}
		if revision := f.Int(dict["R"]); revision >= 5 {
			c.key = f.aes256Key(dict, revision)
		} else {
			c.key = f.md5Key(dict, revision)
		}
		if c.key == nil || f.Name(dict["Filter"]) != "Standard" {
			return errLocked
		}
		f.cipher = c
	}
	// What was looked for until now may have been out of reach.
	clear(f.loaded)
	clear(f.packs)
	f.unlocked = true
	return nil
}

// emptyPassword is the padding that the standard gives.
const emptyPassword = "\x28\xBF\x4E\x5E\x4E\x75\x8A\x41\x64\x00\x4E\x56\xFF\xFA\x01\x08" +
	"\x2E\x2E\x00\xB6\xD0\x68\x3E\x80\x2F\x0C\xA9\xFE\x64\x53\x69\x7A"

// md5Key follows algorithms 2, 4 and 5 of the standard. It is nil if the file
// has a password.
func (f *File) md5Key(dict Dict, revision int) []byte {
	size := 5
	if version := f.Int(dict["V"]); version == 4 {
		size = 16
	} else if version > 1 {
		size = min(max(f.Int(dict["Length"])/8, 5), 16)
	}
	var id []byte
	if ids := f.Array(f.trailer["ID"]); len(ids) > 0 {
		id = f.Bytes(ids[0])
	}
	owner := f.Bytes(dict["O"])
	seed := append([]byte(emptyPassword), owner[:min(len(owner), 32)]...)
	seed = append(binary.LittleEndian.AppendUint32(seed, uint32(f.Int(dict["P"]))), id...)
	if revision == 4 && f.resolve(dict["EncryptMetadata"]) == false {
		seed = append(seed, 0xFF, 0xFF, 0xFF, 0xFF)
	}
	sum := md5.Sum(seed)
	proof, rounds := []byte(emptyPassword), 1
	if revision >= 3 {
		for range 50 {
			sum = md5.Sum(sum[:size])
		}
		hashed := md5.Sum(append(proof, id...))
		proof, rounds = hashed[:], 20
	}
	for round := range rounds {
		key := sum
		for i := range key {
			key[i] ^= byte(round)
		}
		proof = applyRC4(key[:size], proof)
	}
	if !bytes.HasPrefix(f.Bytes(dict["U"]), proof) {
		return nil
	}
	return sum[:size]
}

// aes256Key follows algorithm 2.A. It is nil if the file has a password.
func (f *File) aes256Key(dict Dict, revision int) []byte {
	var user []byte // the owner's hashes also cover the user's entry
	for _, role := range []string{"U", "O"} {
		entry, wrapped := f.Bytes(dict[role]), f.Bytes(dict[role+"E"])
		if len(entry) < 48 || len(wrapped) < 32 {
			break
		}
		if bytes.Equal(hashPassword(revision, entry[32:40], user), entry[:32]) {
			return decryptCBC(hashPassword(revision, entry[40:48], user), make([]byte, aes.BlockSize), wrapped[:32])
		}
		user = entry[:48]
	}
	return nil
}

// hashPassword follows algorithm 2.B, for the empty password.
func hashPassword(revision int, salt, user []byte) []byte {
	first := sha256.Sum256(slices.Concat(salt, user))
	sum := first[:]
	for round, last := 0, 0; revision > 5 && (round < 64 || last > round-32); round++ {
		text := bytes.Repeat(slices.Concat(sum, user), 64)
		block, _ := aes.NewCipher(sum[:16]) // the size is right
		cipher.NewCBCEncrypter(block, sum[16:32]).CryptBlocks(text, text)
		total := 0
		for _, b := range text[:16] {
			total += int(b)
		}
		hash := sha256.New()
		switch total % 3 {
		case 1:
			hash = sha512.New384()
		case 2:
			hash = sha512.New()
		}
		hash.Write(text)
		sum, last = hash.Sum(nil), int(text[len(text)-1])
	}
	return sum[:32]
}

// decrypt follows algorithms 1 and 1.A.
func (c *fileCipher) decrypt(method string, id objectID, data []byte) []byte {
	key := c.key
	if method == rc4Method || method == aes128Method {
		seed := append(bytes.Clone(key), byte(id.number), byte(id.number>>8), byte(id.number>>16), byte(id.generation), byte(id.generation>>8))
		if method == aes128Method {
			seed = append(seed, "sAlT"...)
		}
		sum := md5.Sum(seed)
		key = sum[:min(len(key)+5, len(sum))]
	}
	switch method {
	case rc4Method:
		return applyRC4(key, data)
	case aes128Method, aes256Method:
		if len(data) < 2*aes.BlockSize {
			return nil
		}
		data = decryptCBC(key, data[:aes.BlockSize], data[aes.BlockSize:])
		if last := len(data) - 1; last >= 0 && data[last] <= aes.BlockSize {
			return data[:len(data)-int(data[last])]
		}
	}
	return data
}

func applyRC4(key, data []byte) []byte {
	result := make([]byte, len(data))
	stream, _ := rc4.NewCipher(key) // it has 5 to 16 bytes
	stream.XORKeyStream(result, data)
	return result
}

func decryptCBC(key, vector, data []byte) []byte {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil
	}
	plain := make([]byte, len(data)-len(data)%aes.BlockSize)
	cipher.NewCBCDecrypter(block, vector).CryptBlocks(plain, data[:len(plain)])
	return plain
}
