;; Rafter for Emacs with lsp-mode.  Add these lines to your init file.  -*- lexical-binding: t -*-
(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client :server-id 'rafter
                    :new-connection (lsp-stdio-connection '("rafter" "lsp"))
                    :activation-fn (lsp-activate-on "c" "cpp" "fortran")
                    :add-on? t)))
