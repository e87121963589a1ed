package main

import (
	"io"
	"net/http"
	"os"
)

func upload(w http.ResponseWriter, r *http.Request) {
	file, err := os.CreateTemp("/photos", "*.jpg")
	if err != nil {
		http.Error(w, "cannot store the photograph", http.StatusInternalServerError)
		return
	}
	defer file.Close()
	if _, err := io.Copy(file, http.MaxBytesReader(w, r.Body, int64(maxUploadMB)<<20)); err != nil {
		os.Remove(file.Name())
		http.Error(w, "too large", http.StatusRequestEntityTooLarge)
	}
}
