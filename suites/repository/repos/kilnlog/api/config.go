package main

import (
	"os"
	"strconv"
)

var (
	port         = setting("PORT", 8080)
	maxUploadMB  = setting("MAX_UPLOAD_MB", 10)
	drainSeconds = setting("DRAIN_SECONDS", 20)
)

func setting(name string, fallback int) int {
	if value, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return value
	}
	return fallback
}
