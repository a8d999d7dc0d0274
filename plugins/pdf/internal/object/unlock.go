package object

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/carlos7ags/folio/core"
)

// unlock prepares to decrypt a file that opens without a password, as one does
// that only restricts printing or copying.
func (f *File) unlock() error {
	if f.trailer["Encrypt"] == nil {
		return nil
	}
	lock, id := f.value(f.trailer["Encrypt"]), []byte(f.value(f.trailer["ID"]).At(0).Raw())
	revision := lock.Get("R").Int()
	method := lock.Get("CF").Get(lock.Get("StmF").Name()).Get("CFM").Name()
	clearMetadata := lock.Get("EncryptMetadata").data == false
	var err error
	// The library lacks three forms of key, which are derived below.
	switch {
	case lock.Get("Filter").Name() != "Standard":
		return errors.New("the PDF is encrypted for a certificate or a rights server; save a copy without that")
	case revision >= 4 && method == "":
		return nil // only attachments are encrypted
	case revision == 2, revision == 4 && (method == "V2" || clearMetadata):
		err = f.unlockWithMD5(lock, id, method, clearMetadata)
	case revision == 5:
		err = f.unlockWithSHA256(lock)
	default:
		var decryptor *core.Decryptor
		entries, _ := forLibrary(lock, 0).(*core.PdfDictionary)
		if decryptor, err = core.NewDecryptor(entries, id, ""); err == nil {
			f.decrypt = decryptor.DecryptBytes
		}
	}
	switch {
	case errors.Is(err, core.ErrInvalidPassword):
		return errors.New("the PDF is encrypted; save a copy that opens without a password")
	case err != nil:
		return fmt.Errorf("the PDF is encrypted in a way that cannot be read: %w", err)
	}
	return nil
}

func forLibrary(v Value, depth int) core.PdfObject {
	switch data := v.data.(type) {
	case bool:
		return core.NewPdfBoolean(data)
	case name:
		return core.NewPdfName(string(data))
	case text:
		return core.NewPdfLiteralString(string(data))
	case dictionary:
		entries := core.NewPdfDictionary()
		for _, key := range v.Keys() {
			if depth < 3 { // as deep as /CF /StdCF /CFM
				entries.Set(key, forLibrary(v.Get(key), depth+1))
			}
		}
		return entries
	}
	return core.NewPdfInteger(v.Int())
}

// emptyPassword is the padding that ISO 32000 gives a password.
const emptyPassword = "\x28\xBF\x4E\x5E\x4E\x75\x8A\x41\x64\x00\x4E\x56\xFF\xFA\x01\x08\x2E\x2E\x00\xB6\xD0\x68\x3E\x80\x2F\x0C\xA9\xFE\x64\x53\x69\x7A"

// unlockWithMD5 follows algorithms 1, 2, 4 and 5 of ISO 32000, for revisions 2 and 4.
func (f *File) unlockWithMD5(lock Value, id []byte, method string, clearMetadata bool) error {
	seed := binary.LittleEndian.AppendUint32([]byte(emptyPassword+lock.Get("O").Raw()), uint32(lock.Get("P").Int()))
	seed = append(seed, id...)
	if clearMetadata && method != "" {
		seed = append(seed, 0xFF, 0xFF, 0xFF, 0xFF)
	}
	sum := md5.Sum(seed)
	key, proof := sum[:5], []byte(emptyPassword)
	if method == "" {
		proof = withRC4(key, proof)
	} else {
		for range 50 {
			sum = md5.Sum(sum[:])
		}
		start := md5.Sum(slices.Concat(proof, id))
		key, proof = sum[:], start[:]
		for round := range byte(20) {
			roundKey := sum
			for i := range roundKey {
				roundKey[i] ^= round
			}
			proof = withRC4(roundKey[:], proof)
		}
	}
	if !bytes.HasPrefix([]byte(lock.Get("U").Raw()), proof) {
		return core.ErrInvalidPassword
	}
	f.decrypt = func(number, generation int, data []byte) ([]byte, error) {
		own := md5.Sum(slices.Concat(key, []byte{byte(number), byte(number >> 8), byte(number >> 16), byte(generation), byte(generation >> 8)}))
		return withRC4(own[:min(len(key)+5, len(own))], data), nil
	}
	if method == "AESV2" {
		f.decrypt = (&core.Decryptor{Revision: core.RevisionAES128, FileKey: key}).DecryptBytes
	}
	return nil
}

func withRC4(key, data []byte) []byte {
	stream, _ := rc4.NewCipher(key) // any key of 5 to 16 bytes will do
	result := make([]byte, len(data))
	stream.XORKeyStream(result, data)
	return result
}

// unlockWithSHA256 serves revision 5, which Acrobat 9 wrote.
func (f *File) unlockWithSHA256(lock Value) error {
	user, key := []byte(lock.Get("U").Raw()), []byte(lock.Get("UE").Raw())
	if len(user) < 48 || len(key) != 32 {
		return errors.New("its key is damaged")
	}
	if sha256.Sum256(user[32:40]) != [32]byte(user) {
		return core.ErrInvalidPassword
	}
	wrapping := sha256.Sum256(user[40:48])
	block, _ := aes.NewCipher(wrapping[:]) // the size is right
	cipher.NewCBCDecrypter(block, make([]byte, aes.BlockSize)).CryptBlocks(key, key)
	f.decrypt = (&core.Decryptor{Revision: core.RevisionAES256, FileKey: key}).DecryptBytes
	return nil
}
