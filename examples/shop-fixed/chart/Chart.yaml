apiVersion: v2
name: web
description: The shop's storefront
version: 1.0.0
appVersion: "1.0"
