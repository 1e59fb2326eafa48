package main

import (
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"handoff/lsp"
)

func newLSPCommand() *cobra.Command {
	var offline bool
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server",
		Long: `Run the language server on standard input and output, with its log on standard
error. An editor starts it: see "handoff setup".`,
		Example: "  handoff lsp --offline",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := withInterrupt(cmd.Context())
			defer stop()
			encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
			log := zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), zap.InfoLevel))
			status, err := lsp.Serve(ctx, os.Stdin, os.Stdout, lsp.Options{Version: resolveVersion(), Offline: offline, Log: log})
			if err != nil {
				printMessage(err.Error())
			}
			return exitStatus(status)
		},
	}
	cmd.Flags().Bool("stdio", true, "use standard input and output, the only transport")
	addOfflineFlag(cmd, &offline)
	return cmd
}
