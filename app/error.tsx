"use client";

export { ShellFailure as default } from "@/components/shell/failure";
