;;; tfknown.el --- Set up tfknown-ls in Eglot  -*- lexical-binding: t -*-

;; tfknown-ls must be on PATH. Load this file from your init file.

(require 'eglot)

;; The package terraform-mode is better for editing, but the server does not need it.
(define-derived-mode tfknown-mode conf-mode "Terraform"
  "Plain mode for Terraform, OpenTofu and Terragrunt files.")
(add-to-list 'auto-mode-alist '("\\.\\(tf\\|tofu\\|tfvars\\|hcl\\)\\'" . tfknown-mode) t)

;; One entry for all the modes, so that one server sees all the buffers of a project.
(let ((modes '(terraform-mode hcl-mode tfknown-mode)))
  (add-to-list 'eglot-server-programs `(,modes . ("tfknown-ls" "serve")))
  (dolist (mode modes)
    (add-hook (intern (format "%s-hook" mode)) #'eglot-ensure)))

(provide 'tfknown)
